from derive.bayes import Gamma, Model, Pareto, natural, plate, positive

model = Model("The tail index of Pareto data with a known minimum")
shape = model.draw(r"\alpha", Gamma(*positive("a, b")))
model.observe("y", Pareto(positive("m"), shape), over=plate("i", natural("n")))
