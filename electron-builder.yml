appId: app.earmark.desktop
productName: Earmark
executableName: earmark
directories:
  output: release
# Workers and native libraries open their files by path, which an asar archive does not allow.
asar: false
# Every native dependency is a prebuilt Node-API addon.
npmRebuild: false
files:
  - dist/**
  - assets/**
  - '!**/*.map'
  - '!**/node_modules/@tensorflow/**'
  # ONNX Runtime comes with every platform's binaries.
  - '!**/node_modules/onnxruntime-node/bin/napi-v*/!(${platform})/**'
  - '!**/node_modules/onnxruntime-node/bin/napi-v*/*/!(${arch})/**'
linux:
  target: dir
  category: Development
  icon: assets/icon.png
