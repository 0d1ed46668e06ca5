"""Unicode normalisation, words, scripts, the cross-script key and cleaning steps."""
