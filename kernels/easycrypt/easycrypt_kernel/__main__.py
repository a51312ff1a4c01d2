from easycrypt_kernel import EasyCryptKernel

EasyCryptKernel.launch()
