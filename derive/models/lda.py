from derive.bayes import Categorical, Dirichlet, Model, natural, plate, vector

topics = Model("Latent Dirichlet allocation")
K, V = natural("K, V")
i, d, k = plate("i", natural("n")), plate("d", natural("D")), plate("k", K)
theta = topics.draw(r"\theta", Dirichlet(vector(r"\alpha", K, "positive")), over=d)
phi = topics.draw(r"\phi", Dirichlet(vector(r"\eta", V, "positive")), over=k)
z = topics.draw("z", Categorical(theta[natural("g", over=i)[i]]), over=i)
topics.observe("w", Categorical(phi[z[i]]), over=i)
model = topics.collapsed(theta, phi)
