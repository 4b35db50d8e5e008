from derive.bayes import Model, Pareto, Uniform, natural, plate, positive

model = Model("Uniform data with an unknown upper limit")
theta = model.draw(r"\theta", Pareto(*positive("m, a")))
model.observe("y", Uniform(0, theta), over=plate("i", natural("n")))
