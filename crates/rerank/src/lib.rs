//! Better retrieval distances from the neighbour graph.
