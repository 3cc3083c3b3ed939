//! Git facts for carry's handoffs.
