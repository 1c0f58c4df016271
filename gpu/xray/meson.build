sources += files('detector.cu', 'projector.cu', 'rasteriser.cu', 'refraction.cu', 'slicer.cu',
                 'tracer.cu')
