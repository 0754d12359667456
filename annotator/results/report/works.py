"""The works that a methods paragraph can cite: each by its citation, with its reference."""

from ml.models.threads import CITATION as THREADS

HASAN, FERREIRA = "Hasan and Ng, 2012", "Ferreira and Vlachos, 2019"
ZRNIC = "Zrnic and Candès, 2024a"
COHEN, KRIPPENDORFF, WILSON = "Cohen, 1960", "Krippendorff, 2004", "Wilson, 1927"
PPI, TUNED_PPI = "Angelopoulos et al., 2023a", "Angelopoulos et al., 2023b"
CROSS_PREDICTION = "Zrnic and Candès, 2024b"
MANSKI = "Manski, 1989"
DAWID_SKENE = "Dawid and Skene, 1979"
NEWCOMBE, HOLM, BENJAMINI = "Newcombe, 1998", "Holm, 1979", "Benjamini and Hochberg, 1995"
WORKS = {
    PPI: "Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I. and Zrnic, T. (2023a). "
    "Prediction-powered inference. Science, 382(6671), 669–674.",
    TUNED_PPI: "Angelopoulos, A. N., Duchi, J. C. and Zrnic, T. (2023b). "
    "PPI++: Efficient prediction-powered inference. arXiv:2311.01453.",
    BENJAMINI: "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate. "
    "Journal of the Royal Statistical Society B, 57(1), 289–300.",
    COHEN: "Cohen, J. (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement, 20(1), 37–46.",
    DAWID_SKENE: "Dawid, A. P. and Skene, A. M. (1979). Maximum likelihood estimation of observer "
    "error-rates using the EM algorithm. Applied Statistics, 28(1), 20–28.",
    FERREIRA: "Ferreira, W. and Vlachos, A. (2019). Incorporating label dependencies in "
    "multilabel stance detection. Proceedings of EMNLP-IJCNLP 2019.",
    HASAN: "Hasan, K. S. and Ng, V. (2012). Predicting stance in ideological debate with rich "
    "linguistic knowledge. Proceedings of COLING 2012: Posters.",
    THREADS: "Hasan, K. S. and Ng, V. (2013). Extra-linguistic constraints on stance recognition "
    "in ideological debates. Proceedings of ACL 2013, volume 2.",
    HOLM: "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65–70.",
    KRIPPENDORFF: "Krippendorff, K. (2004). Content Analysis: An Introduction to Its Methodology, "
    "2nd edition. Sage.",
    MANSKI: "Manski, C. F. (1989). Anatomy of the selection problem. "
    "Journal of Human Resources, 24(3), 343–360.",
    NEWCOMBE: "Newcombe, R. G. (1998). Interval estimation for the difference between independent "
    "proportions: comparison of eleven methods. Statistics in Medicine, 17(8), 873–890.",
    WILSON: "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical "
    "inference. Journal of the American Statistical Association, 22(158), 209–212.",
    ZRNIC: "Zrnic, T. and Candès, E. J. (2024a). Active statistical inference. ICML.",
    CROSS_PREDICTION: "Zrnic, T. and Candès, E. J. (2024b). Cross-prediction-powered inference. "
    "Proceedings of the National Academy of Sciences, 121(15).",
}
