from derive.bayes import Model, Normal, natural, plate, positive, real

model = Model("Normal with unknown mean and known variance")
tau0, sigma2 = positive(r"\tau_0^2, \sigma^2")
mu = model.draw(r"\mu", Normal(real(r"\mu_0"), tau0))
model.observe("y", Normal(mu, sigma2), over=plate("i", natural("n")))
