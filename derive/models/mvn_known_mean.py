from derive.bayes import InverseWishart, Model, Normal, natural, plate, positive, spd, vector

model = Model("Multivariate normal with known mean and unknown covariance")
n, d = natural("n, d")
Sigma = model.draw(r"\Sigma", InverseWishart(positive(r"\nu_0"), spd(r"\Lambda_0", d)))
model.observe("y", Normal(vector(r"\mu", d), Sigma), over=plate("i", n))
