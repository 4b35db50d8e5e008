from derive.bayes import InverseGamma, Model, Normal, natural, plate, positive, real

model = Model("Normal with known mean and unknown variance")
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
model.observe("y", Normal(real(r"\mu"), sigma2), over=plate("i", natural("n")))
