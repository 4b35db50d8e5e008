from derive.bayes import InverseGamma, Model, Normal, natural, plate, positive, real

model = Model("Normal with independent priors on mean and variance, for a Gibbs sampler")
mu = model.draw(r"\mu", Normal(real(r"\mu_0"), positive(r"\tau_0^2")))
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
model.observe("y", Normal(mu, sigma2), over=plate("i", natural("n")))
