from derive.bayes import Beta, Binomial, Model, count, natural, plate, positive

model = Model("Successes in unequal numbers of trials")
i = plate("i", natural("n"))
trials = count("m", over=i)
theta = model.draw(r"\theta", Beta(*positive("a, b")))
model.observe("y", Binomial(trials[i], theta), over=i)
