from derive.bayes import Model, Normal, natural, plate, positive, real

model = Model("One mean, measured with known and unequal variances")
i = plate("i", natural("n"))
variance = positive("v", over=i)
mu = model.draw(r"\mu", Normal(real(r"\mu_0"), positive(r"\tau_0^2")))
model.observe("y", Normal(mu, variance[i]), over=i)
