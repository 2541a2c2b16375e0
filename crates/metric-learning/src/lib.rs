//! PCA, MfML, LMNN, ITML and within-class whitening.
