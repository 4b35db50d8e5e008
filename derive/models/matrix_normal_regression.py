from derive.bayes import InverseWishart, MatrixNormal, Model, matrix, natural, positive, spd
from derive.terms import identity

model = Model("Regression with d responses and their covariance unknown")
n, p, d = natural("n, p, d")
Sigma = model.draw(r"\Sigma", InverseWishart(positive(r"\nu_0"), spd(r"\Lambda_0", d)))
B = model.draw("B", MatrixNormal(matrix("M_0", p, d), spd("V_0", p), Sigma))
model.observe("Y", MatrixNormal(matrix("X", n, p) * B, identity(n), Sigma))
