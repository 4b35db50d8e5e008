from derive.bayes import Dirichlet, Model, Multinomial, count, natural, vector

model = Model("Counts in k categories, with a Dirichlet prior on their probabilities")
alpha = vector(r"\alpha", natural("k"), "positive")
theta = model.draw(r"\theta", Dirichlet(alpha))
model.observe("y", Multinomial(count("m"), theta))
