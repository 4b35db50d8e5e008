from derive.bayes import Model, Normal, Wishart, natural, plate, positive, spd, vector

model = Model("Multivariate normal with unknown mean and precision matrix")
n, d = natural("n, d")
kappa0, nu0 = positive(r"\kappa_0, \nu_0")
Lambda = model.draw(r"\Lambda", Wishart(nu0, spd("W_0", d)))
mu = model.draw(r"\mu", Normal(vector(r"\mu_0", d), precision=kappa0 * Lambda))
model.observe("y", Normal(mu, precision=Lambda), over=plate("i", n))
