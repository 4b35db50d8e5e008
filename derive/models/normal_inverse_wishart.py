from derive.bayes import InverseWishart, Model, Normal, natural, plate, positive, spd, vector

model = Model("Multivariate normal with unknown mean and covariance")
n, d = natural("n, d")
mu0, Lambda0 = vector(r"\mu_0", d), spd(r"\Lambda_0", d)
kappa0, nu0 = positive(r"\kappa_0, \nu_0")
Sigma = model.draw(r"\Sigma", InverseWishart(nu0, Lambda0))
mu = model.draw(r"\mu", Normal(mu0, Sigma / kappa0))
model.observe("y", Normal(mu, Sigma), over=plate("i", n))
