from derive.bayes import InverseGamma, Model, Normal, natural, plate, positive, real

model = Model("Group means drawn from a population of unknown mean and variance")
j = plate("j", natural("J"))
variance = positive("v", over=j)
mu = model.draw(r"\mu", Normal(real(r"\mu_0"), positive(r"\gamma^2")))
tau2 = model.draw(r"\tau^2", InverseGamma(*positive("a, b")))
theta = model.draw(r"\theta", Normal(mu, tau2), over=j)
model.observe("y", Normal(theta[j], variance[j]), over=j)
