from jasmin_kernel import JasminKernel

JasminKernel.launch()
