sources += files('gas.cu', 'plain.cu', 'shortcuts.cu', 'tiles.cu')
