"""
Bug: An int8 division before a large sum is not truncated
Kind: wrong result
Cause: The library fusion gives the division to YNNPACK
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
UEsDBC0AAAAIAAAAIQBQrPRL//////////8KABQAaW5wdXQwLm5weQEAEACEEQAAAAAAAFEKAAAA
AAAAnZhLjt07EYf9qLItVpFZQLoT7gwWwAzEhAEjFHGDQEJclCAmwCrYrF12uficJZBO1N3nnL8f
Vb9X5b+/+d2vf/v7nP6Z/vXxh89f//jl4y8/fPz3X37+8bsPH//045d/fPn0tz/8+OWHz+/1X336
69fPvP71z5/+/pnff/r99999eP9+8bPvPvznw//z5yc12q3SzpbjsqSsPeeYniLF1DzzrMNmTlsk
nTqC7zv13L23Iif1YpJi++pHc7a8R2571e45ed/ufvTenma/Y3evw+cYs0l4GZ5Lba3ObWucaq1Z
OzLPthOxT+ktzXN1uu/T00rlnqNukadHl71zrtGz+5DyNuwRkdb2NOrqu8/kvlYeV0Y6ccrdbRQr
puemuVKvVm8v3CjWHa6tNql37djD912pSZq3typxV3bbfncuQjHO7uJabyrpTjv31hNq6UYU2Sfv
ZWmbl+N5ts1p5ZZR5EoLH6XckkrmknLWvbZPkzll1FJLrFOLF2fT5qytkpfly95cVbxszWdUrVFq
1O3d8og+15a7j/ks4i3noiWSp5mPDV5KJ5W5ta+oo+Q1jHd0lzQpVcszFd9rmwofkpvXXmG9nH2D
VqZrPu4ZJ1XOI6scDTOLNHLke+aZKytH3ZRqyapJ9ujzAI81Hzpar3XRV48NTGq/0Txn2h5FT5/F
QqvksdLQWztn7aulNTUVziY9h+2+0zh5As5qOYnkO47WOvspqRadtVstYxfXeUvnKlTXomuMVVcr
+Rb6qMNbtGHXyp5RbCzng3R3Wdcm9pr8gJFAj24bYG2m1EGZLBCm63Sw9cAUmr5VcEbTAK9+1lia
LUm8ogoPTqph5d25qfYOjtk7Kc0CXTpbt9bT4TrzghgdEgV2NVpVQotXTzfL7CBO122jXpltNF+c
38qNBw/xoGy92xkjr5mBuMloq8xVjz6GTPVyL2fPQ1dOydstu8f7xvLragqJ2drxkvOg/uU2pZsL
ipeYYPlk9e17Jzdfx7bC0QVmgYWdJcOXbUrfPe6mQitL0P2YUcX4YJ2geqrodfbVXjPtkubcb8i0
mnKWdfuVvSCgddZyv1b3KN2gC8SMjQiVavs2EHuGaS7e/M6rUF4rlFBO1NrUZjQXiB7wxda1Txj5
GtgUiUqU9dqRccSv039gZns2aKGgZRvKAruQgTnk9jHoTR1T3jmgto9Bn+Bv5tR09swdFATUD2sh
etqQARhgMAC5Ew7uJCv6vmeBtYBO09bWXUe6SZunk1saMTTKGtcEoFE6apCKzZSvHhbPelute1YE
DX3iyoPNuclbxyGbBTAGKVKOZZqEXCPj5eaSxxyd4q07605QVusBO3vQyJ4B7mre7yyc02Qqshe6
RqQUtY6DTE/rk7pvmcGvHCMDGO4gEpjDuSxu6ETVXM+5m7OhhXvDHrowPVegl2LkDT5sqOXY+fqZ
ib8e+aC91H4iZQj9Nx2mG5aUD4hUML3u1jESXJJGk1MSzq+9AKWxJdsoOwMzLroHKuZmPK+rso/I
damYTwpV5Hd57fww4klOQrgpy76I21EktyGWd0rEGGzDJqOPTgeqA5e5IngkIbPsjqM0lAYPSNFP
RpKpdkivdy4+X9uE7T4ax3cKd73OUkAXF/d7CsJCt9N5BlBXqRT/IoBlntYaRoDyc/ye+hy7yhPM
yB23zNJeK1TwXvr4qqITyqGEw/qZF5u6XFrtKXgA6rsnBKgz7QJCdeaYN+NNvEhH1bohE/VIADLA
N7kEhvmgDUFNCpgpbAPuscKH9Sq6MYzCKwYyakGpEENI5w3HKryP3zfQxyrcaKcNuDDcM/AYRQN9
OKckQnR6cWtt92zYiYfBcD7SvC2EqQQSrUZ+OPPljTueAsrIuA+HXn3ddA6WaaqRSR0DcAWOk5Za
wwWgH824cQXrRSB5HCKmzdkewwWxX921J5pS0U17iQJ+0ORkGPRCo9BxZADChr9WLzzE8TH6hOsR
j6p4194ggFiei7DR0LsMwvCL9JBR9RakR12ArO+8O/c1fymgjn2pnNoKElZXGOHJFWNtQJJWZM7l
paWyKEpZRKaauo2LNJFPjiLVUL3QvCObHFWmSQbG1jysIRNU95qNeEpDQKpImOchr23ECSVVoJBj
onWgRskkk5AyM1ABPFmPvS9csy9MiXN1zBO0IleEJ7eKi6LUWWBE2xlxa9xSUf5NEDq5n0aLZqyK
ZdeawBI+MHCPisKvqgGT6MCGMz2fi/yc6njFqbiSVTRNG7gErr0g+LuRMQKHMRDyQgPZbQN5bh2U
e5MK3Ml9Q+uDyZWHuFiPMbxvchsxS7og3v0Zb6+7Kxb4DL6ulAkXHKzips8Z0VQo4kSHtSZxrY+X
fXmL7WcegBxc4mzo2zmc3tANQmR+FWp4IciEkfluR9PQRwSRRc4BJQ2Lo1PlkiSQAuJrBN74QhOF
cFutC4YQmgPWOCoM/DOF6QTjApc3+hzOFzJ8kEgiJ4XOtPMKIgfWAzNrbVmc402PEDXIZZT4xibh
YlGwG6uiqh36g1oWg1IINi6yHPJSbxGCpJDKkOcGWibJnmfI4o2EQ/SV5zKsi1a7c1fS9YMgRkXH
DDjdqoXi9kl8GIh0PTwnCSonLJCXLNFNZG6S2m02uqXO09AhhSMek9iZPdFb1K7S8RqkhgImybcc
hqq4TbsLGhGDX0h4a4Ufck3GakitDZ8gZzdErkUgMtUPCUhhStKHQxqs5IHHzwbsup92XfferZOZ
wvh5QnR0kbcBHIfcY/ZSsIu+ihFWADa5Yms5CM+hd0EQA5KTIQq+Ap277RloMww6v4xvpV97gSE/
DdfU5hP0ewO8kEzJtLlDq2eONP4ycjBBMK5EDUPxiTbAD/gih3A3DUpOBiWQvyHlvPozHnRCFgEa
oyCeYJpV5YL7vlAQBGdjO8PJl44CPOtDeMS0sQ3xDAK8KQ9B4errzU3zII6vAfgGin1f1n96hnlj
xUGGel197WaWAbtMCiUABUBshBRSTW31MFtgNsxq6DdjwWYKoIkYCW9DpDfCgHeg25FWRYgwwdtW
MHHRQObNpSGF/ICnJ3Sa7u6CQ7PmvM/S5En0wb6ARrysY99igyn2w/K3S4Wz2pAdkjcsJziCU0be
fgZ5k6gIqi/TGrZXlWhOqD7MH3Qa4200d8EXRrLNOWkZWnTIP7luMl2qj5c4J+XBxqtynYYelk14
JnRuJgVCQ0eoEnbXsVrDEHqdL+8TxCHJJMwsFeNYLI3jDpZvpRH4V5qMd0yliH5LxMXzdL28kXq/
iadk1AxY1PsI0l8cJBzvSWZBWQDKLe3FBB5gdJjONJwyeVUKHMQehjDYTYaHDX6aH2SU6JgUSCx8
FyV3UEepSYKkaWypAVHybl7MpQVQIf6HoMagci2XWwdUxPtJV8AINsGqdTJLMvQj8P2NFQkDBiCn
sS2ODdjIUNh/KafnZ0JvFMKihBTEgBX25lyUm8SzHaUitggBrh0qxcxf0H5Vef81ABASIs4wmyXl
2lQGVMCOEk2htYy883X3DgS3KIrwP1BLAwQtAAAACAAAACEA0WWZ6P//////////CgAUAGlucHV0
MS5ucHkBABAAZAIAAAAAAAB7AQAAAAAAAJ2QTYoUMBSE5/0lwVP0rhVmM7P0AO4UNy5cyeC0KIgj
3eJGPYWXTfL+fH0FAyGkktRXlb9v3r1++x5uft78Oj6eLh/Px5eH4+8vd8fbw/HT0/nH+eHbh6fz
4+mqv3r4ejmVfvn88P1U++f397eH67x7cXv4c/if8UzBcqujG/jArmSLJneJhs0XbffVbcUw2ySb
ViOezti393BAwU4O1thn99XULbJR70JaVoocxiY+eWV37FEAMUnAHDoxIXJmvcOZHYL2DqYI9JS9
OVzcy6PFoqCETRMgtnKts2xNB8FSI4vJIYaxYxWCIL1rItpwtrLfSz19uqzMwO6FXjOkdUnbo2Br
FdyS0RdSJlMftHssrZgLZbJQBVUEM66MLXiA9ZUqqMYAG/YwzVGpqn3mFkakOXLy6GKtYygoa4jU
dStnNprlvajFdoU1RJyrmF7rwBJZZIagprY7iSCAamM2dvcm3JrAuMJkQJWt896zl+bDlvGoX5gZ
hjgR9R9QSwMELQAAAAgAAAAhAEKpbPv//////////w0AFABleHBlY3RlZDAubnB5AQAQAKAPAAAA
AAAAzAIAAAAAAACdl0FrU0EQx5+3h6cecsihh4eUvCgPaSNq0WIWDwqFihcPniTYFA9iJREvIuQ7
+IGyH6kfoa2d/8D8NovgQBhmZ2bnP/NmdzZ/3n04e//xXvOz+dWfL9efV/2Lrj+5OO6Hrr+4XP1Y
Lb59ulydL2/X3yy+rpc36+svi+/LG3k6mw3d7e/o4dD97v6H7jd/6Wp7x6f5ju8lk41fzZtA+2bX
5t36A+0Dfaf9ttFedm2K6+McZe3DeL6f+T+AH/3pJ1zyL+wQd0w7i6e6Odm652V8lGN87bNXWWdd
WthJX8RP0f44x/i003778jM+kX4e7cawIymuyPPaAq/ZdcanWPc6A0dBsGd8+iu++pV96bgrfYe8
N0nxgIN9zO9X9E+O+8v+lcnPTVa9iGskP+Pq75nZDznasd5Hkpu4P/uR/VKcD/Vnjn4i1V2k/OU3
S3Fd+R4Ar+NBn0y4fwYu4BG5n+xRX+FgHQbFBT7dl8KlvFU31ssJfqKXwCUc6jM/X/Cv9SP1+l68
50aQxR8jbu18F/lg/VDroCemV91qc+dQeuzjdcgRF+dGbd6xLty/yLeJ9oyv7/5U6yZzPtbqTarW
G/6kIg+cX50/zjnvB5PV37wHtO7zxji/n3DI/8T0PEfMh/c4cfr9ksCN9N4p3h0p7ivyd0rejUN5
Ek9tPtfun+Je0z1bWScuvrtUR48HvftJb1zvqOI+h8w6iPtcEUFW3EmOuESWxyZxH+ltXXVRvFpf
P0pRpr52zvnuYd+b3eZU+IUjRz/2cTG3cuTFuU8RN9+RIuIlr80V5VPcPya/Zry0W67hKvpd/rov
pDd/fV+9W7wuzIvvZ5w73QM678ybeBwv4vEe83eJcc3VFnYizy9FmXNaxPVi/sCe/7NIjO8UcW7e
mqx3Dr+zcLA/RNLPpUd/a57z3qy9fxSH3/df7/VnZq++lr+/jxGX86vN11BLAQItAy0AAAAIAAAA
IQBQrPRLUQoAAIQRAAAKAAAAAAAAAAAAAACAAQAAAABpbnB1dDAubnB5UEsBAi0DLQAAAAgAAAAh
ANFlmeh7AQAAZAIAAAoAAAAAAAAAAAAAAIABjQoAAGlucHV0MS5ucHlQSwECLQMtAAAACAAAACEA
Qqls+8wCAACgDwAADQAAAAAAAAAAAAAAgAFEDAAAZXhwZWN0ZWQwLm5weVBLBQYAAAAAAwADAKsA
AABPDwAAAAA=
""")))

jax.config.update("jax_enable_x64", True)

def model(x0, x1):  # i8[22, 22, 9], i8[22, 22, 1]
    v2 = lax.div(*jnp.broadcast_arrays(x0, x1))
    v3 = v2.astype(jnp.float64)
    v4 = jnp.sum(v3, axis=2, keepdims=True)
    return (v4,)

inputs = {
    'x0': archive["input0"],
    'x1': archive["input1"],
}

def build(model):
    choices: dict[str, Any] = {}
    return jax.jit(model, **choices)

jax.config.update('jax_platforms', 'cpu')
arrays = list(inputs.values())
outputs = [np.asarray(y) for y in build(model)(*jax.device_put(arrays, may_alias=False))]

actual = outputs[0].flat[[0, 2, 5, 6]]
expected = np.array([-1.0, 4.0, 0.0, -7.0], np.float64)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, [0.0, 0.0, 0.0, 0.0], equal_nan=True) else 1)
