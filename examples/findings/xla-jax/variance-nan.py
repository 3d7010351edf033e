"""
Bug: The product of the rows' variances is NaN
Kind: wrong result
Cause: A library fusion
Source: fresh graph
Report: none found
"""
# Seen with jax 0.12.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import base64, io
import jax
import jax.numpy as jnp
from jax import lax
from typing import Any

archive = np.load(io.BytesIO(base64.b64decode("""
UEsDBC0AAAAIAAAAIQBBGpDZ//////////8KABQAaW5wdXQwLm5weQEAEACwRQAAAAAAAO0IAAAA
AAAAnZbBiiVFFETTrV/Ru1aYjTKIiFC5cqe4ceFKBqcHF+JIj7gRYf7BD6pfc6aHqo44EVktPnj9
Xldm3oyIG/fe9893P3z7/Y8fjT/HX7cv7978fH/71c3t16+e3z67uX31+v6P+xe//fT6/uXd++ff
vPj1zd27529+efH73bv/P/nsy2c3nz//4tNnN3/f/L/Xx+Ph9XYf5+vt9u7PfPz//D4/vB/WR66/
f/7w3uXZfv3/GW/6msVB/IbzfC77j5jnp7we7jruLXFOLhKX9+uzwC0Yje8o9yo+iUHscbfquliL
WJrb46zmRN7nWdVC1zY/z9xQ82PveffEXsUjd53ekNwEBsGiHlX+lifVe0+szBk9afpunb9pUzRS
Lq3eNO/GY0/8zDU1Yi71fqu/DfcK3/qm99Uno5+3PjKH85+C74ihWiLPkb+Za6pzi8X7rSepjvAl
65c1bPeAV/iIuRHuDYPlSbzbMATeYy9qJ85L/OhP8IzuixpsGuD+5vXWv+mtqHvuo27Cw/CXmDUv
wNg0bLUQ/UzvpCYz8au+bVbp3a0/tXrQHNrZbVRdo4+o7+iHCV578mw1pntrfHgmes3A+kKH0ELO
tjX+ZmHP5nxtva3VBtfinNwRvhq+pjjYP8L7irnUq/Ki1lf1zV5Iny9/a+x+r5696mPGD57V2jcd
lRv7xoq75Cfe5DqTi3EU7LquHOtb9jXNbX1zTnZv8fbVbwrip1Yt363fxVms2XdwXOZK+FcfkA98
FvNUdZ7+jD6MZ0OeqXZYt3NjhNZ1dil+rks9cGbw2Uon6ylzuK6Kb+b3No+iTx174FPraXtqEH2+
8GRvM1+Lf6w/U88Wk7igSfh+iJ6sx6IjZ2mrYWKP3wJjGI/AiXqs+zbsG9f1EHODtY91xdh6bcsN
5zr7bMz6/1j7gVO41TW5/9w7+lmeX86lI6b+v8qb+oM+V1yj7Gf+F7ij/olvllrWmPLcckTNCpbG
qd1JfMQZ80OxSC6pUdSEch/YBw2pETW1O1FXrOnWTxmr6caa032MxX4WuZr+yfxGj908/moGxn17
fm/3Bvc5TFfzueZ8ArvgamvhB/KGxtU/rDV5fvKgHgtOyj38Qu1QZ/RtnF1x39b31d6sMcS7wRc1
yB5w4D4xL3xCb+q69Yxyb+tbzXPRhwbWm+eh9fGq9VO8zT7Qfl/ELNw9bu3Hs8QV3c7X7Dyitw9g
Bb7A2fzU7lYtthF6WGw9f/ADBvKImSr6tFxyBpm2omH0A/oONdHqljpVXoh9tb9yVX3U7yVWeGsK
Rt3DehmOJ2bSfDzLfnG+Jj41ljynt23mK1/kcNWPguteOCpWxlK8Q2JsBVfRsHmz5rvlBjpc1cR5
TrTUWMZFtDgx6T6ci35NDNw78dbXHJErwy54zPPbCN2Z1+CkeOnJmXHYG9ljWx8wX23+jjoXP0c+
wavNo+DGmsQeale5KE94cBlT8kTu+txqk1rJM+MpmNtd9j/iLWsOeY35AQ2VP+fWVc9UXLpe5wy0
Zv9RbPH/9nhWz7D/LevjCX1s/6qOhj+rXpV7VvXCPhF5F56cWTGjSw7srlU8jSmfV71C8UWdlBpe
9ezI6cwY5zrrjTmZhcNw3MRBDzB+9IgF/9pDZ8k7vU7fLPC0Xmb7Fzpx9rHHnq85DL8+I882v6J/
7P28cjPdoKthKrls+ae3W49tPjvvGsM1kJg8F3NF1xp22a/vhoO1rfGY96UnuFfxHBzhWbtj5tqy
1ndfa743/9J7emamFpxb572rGtvzc9kfhVfjZp88J3yJia+YdRPPyudVT7P8lPpgz77qK23WtRpv
PZw+ZA3U2TmHa1bqSl+VN3xR7ysYLSbiLPUkB/CN+T5H59FwTexhfch+46B3KA9ZD3zKX3kVnqaT
frLep5zBnaaH3su62TymzUONje/222JVi4Ur9YkaaOfmyLxOjxlzFvUXeYVWnIcxU6hH88+qdrdy
DzEXrxN349Q0WeWDdWIzuXEoOdJ4rd8Yzn2EF2LGqrYjudLDq5nJ3xiN82UdEr/EUS05K5/yUdOx
5djqas87Wr3FPMYzzuSTN+KFpoVn7QE4QwzLWSucFCtzt9Lo5KG8NfYin3Y3MOrZprlpp/6fwE8/
kA/Oml5yR8wV0Zx72yxYzraCnT5oGJb9rvje6nJPfJHf3d9X/dW8dqwD58ozLedt1mlM3WPfC79T
B+WCvcYZeqnXIs/wJr0T967WWUd6t+4Z6eWnel6bwapl08V4AofFmY/bzrhyxuoJtRd+Uoy7x2Nv
smfUX/FqfUsOo6crZmAMTVEvFnsrd2y5pq+mI+csZ0noN0foWfuA6My4UZPCu2KTO6IXM6/6Zry9
cB6PZ2NP0dy0Jo/x+J29mDPC8guvUcf4rnW25//HvpOXcp2J9fycT9ylnOeo2MPz2wj/cOYsceMs
vVh7mt41cp2/Dy573qHZKGcu6pNeDT+h5uijqPGFd6t+R27nCE0Ck/jgfE3EV0zzcY9pstDK4okO
qztizmrMDd+V/3x8Tp56lj2maXQ172L2Y3+rS9NfclPPjrKuXhA80WcFk2EGj5r/Y5/sDX81nAPa
TMfU+mx4aWANuYp+u/kezl/VI2aZ9oWWM/SJ2uNQk3ZO79JclzvsRbyyt811PaMc2Fs416lDnduz
nzUcpS8EVvU/MQse82zzI/mxt7DWlV+phei76i3VTeJHvRMnP4Vvq9VWV+x3odMQTUvtsxbq3GNt
qq9UH3kW9c0axfOoxeGY9H/lpfzOPajfky/1mXmeOhpO9eYcNd9XvZocqB9/DxgWYI+eMct53Ts9
ls0u8G2/M078yEV4hXfDh6Gr+kT2rfpr7NOa3YBDdK+1W2LT79YvN3yX2OQevkGdGfcFx8aBehnW
AQ2wFrgHdBjuC6u93bFH72Audj/bdLf14TGaP1a96+TSdKYme4ktGO3VMMBfqxkdd+0es/bpli9q
VLis+mP0pTkiN9RB49CrnPmth7TZSTzs25czac9P1ahqsK/jhS7qn+KX6Jsa/4i18Hr1qWhSecLP
+mq97kO8fwFQSwECLQMtAAAACAAAACEAQRqQ2e0IAACwRQAACgAAAAAAAAAAAAAAgAEAAAAAaW5w
dXQwLm5weVBLBQYAAAAAAQABADgAAAApCQAAAAA=
""")))

jax.config.update("jax_enable_x64", True)

def model(x0):  # f32[18, 246]
    v1 = jnp.var(x0, axis=1, keepdims=True, ddof=0)
    v2 = jnp.prod(v1, keepdims=True)
    return (v2,)

inputs = {
    'x0': archive["input0"],
}

def build(model):
    choices: dict[str, Any] = {}
    return jax.jit(model, **choices)

jax.config.update('jax_platforms', 'cpu')
arrays = list(inputs.values())
outputs = [np.asarray(y) for y in build(model)(*jax.device_put(arrays, may_alias=False))]

actual = outputs[0]
expected = np.array([[49.48104]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.021, equal_nan=True) else 1)
