from derive.bayes import Model, Normal, natural, plate, positive, real

model = Model("Normal with unknown mean and variance, under the noninformative prior")
mu, sigma2 = real(r"\mu"), positive(r"\sigma^2")
model.improper(1 / sigma2, sigma2, mu)
model.observe("y", Normal(mu, sigma2), over=plate("i", natural("n")))
