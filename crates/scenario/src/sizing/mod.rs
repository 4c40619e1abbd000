//! Choosing limits: rate curves, charts and sweeps.
