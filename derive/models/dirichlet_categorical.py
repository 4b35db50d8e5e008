from derive.bayes import Categorical, Dirichlet, Model, natural, plate, vector

model = Model("Labels from K categories, one at a time")
theta = model.draw(r"\theta", Dirichlet(vector(r"\alpha", natural("K"), "positive")))
model.observe("y", Categorical(theta), over=plate("i", natural("n")))
