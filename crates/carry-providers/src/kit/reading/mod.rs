//! What the readers of several clients share, whatever format their files have.

mod calls;
mod patch;
mod saved;
mod tags;
mod text;

pub(crate) use self::calls::{end_background, has_stock_output, push_call, question_list, task_outcome, todo_list};
pub(crate) use self::patch::{MCP_PATHS, edit_call, mcp_call_changes, mcp_changes, patch_changes};
pub(crate) use self::saved::saved_output;
pub(crate) use self::tags::{Element, element, leading_element, opening_tag, remove_elements, replace_elements};
pub(crate) use self::text::{api_failure, heading, is_uuid, name_images, says_rate_limit};
