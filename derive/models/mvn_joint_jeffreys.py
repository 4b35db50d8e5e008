from derive.bayes import Model, Normal, natural, plate, spd, vector

model = Model("Multivariate normal under the joint Jeffreys prior")
n, d = natural("n, d")
mu, Sigma = vector(r"\mu", d), spd(r"\Sigma", d)
model.observe("y", Normal(mu, Sigma), over=plate("i", n))
model.jeffreys(Sigma, mu, joint=True)
