from derive.bayes import HalfCauchy, Model, Normal, natural, plate, positive

model = Model("Normal means with a horseshoe prior")
j = plate("j", natural("J"))
tau = model.draw(r"\tau", HalfCauchy(positive("A")))
local = model.draw(r"\lambda", HalfCauchy(1), over=j)
theta = model.draw(r"\theta", Normal(0, local[j] ** 2 * tau**2), over=j)
model.observe("y", Normal(theta[j], positive(r"\sigma^2")), over=j)
