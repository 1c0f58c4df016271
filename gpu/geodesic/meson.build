sources += files('shading.cu', 'tracer.cu')
