# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""A module for each built-in model, and the classes of the conjugate priors."""

from numeric.generated import (
    autoregression,
    bayesian_lasso,
    beta_bernoulli,
    beta_binomial,
    beta_geometric,
    beta_negative_binomial,
    bpmf,
    censored_regression,
    dirichlet_categorical,
    dirichlet_multinomial,
    families,
    gamma_exponential,
    gamma_gamma,
    gamma_pareto,
    gamma_poisson,
    gamma_poisson_exposure,
    gaussian_conditioning,
    gaussian_mixture,
    gaussian_process,
    gaussian_product,
    gaussian_product_scalar,
    hierarchical_normal,
    horseshoe,
    inverse_gamma_weibull,
    kalman_update,
    lda,
    local_level,
    logistic_regression,
    lognormal_known_variance,
    matrix_normal_regression,
    multivariate_mixture,
    mvn_jeffreys,
    mvn_joint_jeffreys,
    mvn_known_covariance,
    mvn_known_mean,
    normal_gamma,
    normal_inverse_chi_squared,
    normal_inverse_wishart,
    normal_known_mean,
    normal_known_variance,
    normal_noninformative,
    normal_semi_conjugate,
    normal_unequal_variances,
    normal_wishart,
    pareto_uniform,
    pmf,
    poisson_factorisation,
    poisson_hmm,
    probabilistic_pca,
    probit_regression,
    random_intercepts,
    regression,
    regression_known_variance,
    regression_noninformative,
    spike_and_slab,
    state_space,
    student_regression,
)
from numeric.generated.beta_bernoulli import BetaBernoulli
from numeric.generated.beta_binomial import BetaBinomial
from numeric.generated.beta_geometric import BetaGeometric
from numeric.generated.beta_negative_binomial import BetaNegativeBinomial
from numeric.generated.dirichlet_categorical import DirichletCategorical
from numeric.generated.dirichlet_multinomial import Dirichlet
from numeric.generated.gamma_exponential import GammaExponential
from numeric.generated.gamma_gamma import GammaGamma
from numeric.generated.gamma_pareto import GammaPareto
from numeric.generated.gamma_poisson import GammaPoisson
from numeric.generated.gamma_poisson_exposure import GammaPoissonExposure
from numeric.generated.gaussian_process import GaussianProcess
from numeric.generated.gaussian_product import GaussianProduct
from numeric.generated.gaussian_product_scalar import GaussianProductScalar
from numeric.generated.inverse_gamma_weibull import InverseGammaWeibull
from numeric.generated.kalman_update import KalmanUpdate
from numeric.generated.lognormal_known_variance import LognormalKnownVariance
from numeric.generated.matrix_normal_regression import MatrixNormalRegression
from numeric.generated.mvn_known_covariance import MvnKnownCovariance
from numeric.generated.mvn_known_mean import MvnKnownMean
from numeric.generated.normal_gamma import NormalGamma
from numeric.generated.normal_inverse_chi_squared import NormalInverseChiSquared
from numeric.generated.normal_inverse_wishart import NormalInverseWishart
from numeric.generated.normal_known_mean import NormalKnownMean
from numeric.generated.normal_known_variance import NormalKnownVariance
from numeric.generated.normal_unequal_variances import NormalUnequalVariances
from numeric.generated.normal_wishart import NormalWishart
from numeric.generated.pareto_uniform import ParetoUniform
from numeric.generated.regression import Regression
from numeric.generated.regression_known_variance import RegressionKnownVariance

__all__ = [
    "BetaBernoulli",
    "BetaBinomial",
    "BetaGeometric",
    "BetaNegativeBinomial",
    "Dirichlet",
    "DirichletCategorical",
    "GammaExponential",
    "GammaGamma",
    "GammaPareto",
    "GammaPoisson",
    "GammaPoissonExposure",
    "GaussianProcess",
    "GaussianProduct",
    "GaussianProductScalar",
    "InverseGammaWeibull",
    "KalmanUpdate",
    "LognormalKnownVariance",
    "MatrixNormalRegression",
    "MvnKnownCovariance",
    "MvnKnownMean",
    "NormalGamma",
    "NormalInverseChiSquared",
    "NormalInverseWishart",
    "NormalKnownMean",
    "NormalKnownVariance",
    "NormalUnequalVariances",
    "NormalWishart",
    "ParetoUniform",
    "Regression",
    "RegressionKnownVariance",
    "autoregression",
    "bayesian_lasso",
    "beta_bernoulli",
    "beta_binomial",
    "beta_geometric",
    "beta_negative_binomial",
    "bpmf",
    "censored_regression",
    "dirichlet_categorical",
    "dirichlet_multinomial",
    "families",
    "gamma_exponential",
    "gamma_gamma",
    "gamma_pareto",
    "gamma_poisson",
    "gamma_poisson_exposure",
    "gaussian_conditioning",
    "gaussian_mixture",
    "gaussian_process",
    "gaussian_product",
    "gaussian_product_scalar",
    "hierarchical_normal",
    "horseshoe",
    "inverse_gamma_weibull",
    "kalman_update",
    "lda",
    "local_level",
    "logistic_regression",
    "lognormal_known_variance",
    "matrix_normal_regression",
    "multivariate_mixture",
    "mvn_jeffreys",
    "mvn_joint_jeffreys",
    "mvn_known_covariance",
    "mvn_known_mean",
    "normal_gamma",
    "normal_inverse_chi_squared",
    "normal_inverse_wishart",
    "normal_known_mean",
    "normal_known_variance",
    "normal_noninformative",
    "normal_semi_conjugate",
    "normal_unequal_variances",
    "normal_wishart",
    "pareto_uniform",
    "pmf",
    "poisson_factorisation",
    "poisson_hmm",
    "probabilistic_pca",
    "probit_regression",
    "random_intercepts",
    "regression",
    "regression_known_variance",
    "regression_noninformative",
    "spike_and_slab",
    "state_space",
    "student_regression",
]
