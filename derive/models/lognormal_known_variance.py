from derive.bayes import LogNormal, Model, Normal, natural, plate, positive, real

model = Model("Log-normal data with an unknown mean of the logarithm")
tau0, sigma2 = positive(r"\tau_0^2, \sigma^2")
mu = model.draw(r"\mu", Normal(real(r"\mu_0"), tau0))
model.observe("y", LogNormal(mu, sigma2), over=plate("i", natural("n")))
