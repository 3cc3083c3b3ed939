//! LLM summarizers for carry's handoffs.
