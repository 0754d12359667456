"""What the families of models share: TF-IDF, ridge regression and calibrated linear heads."""
