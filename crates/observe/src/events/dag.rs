//! The selection DAG's events.
