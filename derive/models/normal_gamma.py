from derive.bayes import Gamma, Model, Normal, natural, plate, positive, real

model = Model("Normal with unknown mean and precision")
tau = model.draw(r"\tau", Gamma(*positive("a_0, b_0")))
mu = model.draw(r"\mu", Normal(real(r"\mu_0"), precision=positive(r"\kappa_0") * tau))
model.observe("y", Normal(mu, precision=tau), over=plate("i", natural("n")))
