sources += files('detector.cu', 'projector.cu', 'rasteriser.cu', 'refraction.cu', 'tracer.cu')
