//! Weighted sets of vectors to one vector: bags of words, Fisher and super vectors.
