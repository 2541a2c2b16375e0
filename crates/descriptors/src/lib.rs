//! Shape signatures that do not change with pose.
