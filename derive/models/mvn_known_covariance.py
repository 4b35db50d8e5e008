from derive.bayes import Model, Normal, natural, plate, spd, vector

model = Model("Multivariate normal with unknown mean and known covariance")
n, d = natural("n, d")
Lambda0, Sigma = spd(r"\Lambda_0, \Sigma", d)
mu = model.draw(r"\mu", Normal(vector(r"\mu_0", d), Lambda0))
model.observe("y", Normal(mu, Sigma), over=plate("i", n))
