from derive.bayes import Model, Normal, ScaledInverseChiSquared, natural, plate, positive, real

model = Model("Normal with unknown mean and variance, under the conjugate prior")
mu0 = real(r"\mu_0")
kappa0, nu0, sigma0 = positive(r"\kappa_0, \nu_0, \sigma_0^2")
sigma2 = model.draw(r"\sigma^2", ScaledInverseChiSquared(nu0, sigma0))
mu = model.draw(r"\mu", Normal(mu0, sigma2 / kappa0))
model.observe("y", Normal(mu, sigma2), over=plate("i", natural("n")))
