# `npm run dist` adds the steps in scripts/packaging/, so run that and not electron-builder itself.
appId: app.earmark.desktop
productName: Earmark
copyright: Copyright © 2027 The Earmark maintainers
directories:
  output: release
  buildResources: electron/installer
publish: null
# Workers and native libraries open their files by path, which an asar archive does not allow.
asar: false
electronLanguages: [en-US]
files:
  - LICENSE
  - assets/**
  - dist/**
  - '!dist/**/*.{map,meta.json}'
  # Dawn cannot read results back inside Electron.
  - '!dist/webgpu*'
fileAssociations:
  - ext: earmark
    name: Earmark project
    description: Earmark project
    mimeType: application/x-earmark-project
    role: Editor

linux:
  target: [deb, AppImage]
  executableName: earmark
  executableArgs: [--window]
  icon: electron/installer/icons
  category: Development
  synopsis: Audit, fix and export speech training sets
  maintainer: The Earmark maintainers
  syncDesktopName: true
deb:
  packageCategory: sound
  appArmorProfile: electron/installer/linux/apparmor-profile
  depends: [libgtk-3-0, libnss3, libgbm1, libasound2t64 | libasound2, xdg-utils]
  recommends: [shared-mime-info]
toolsets:
  # Its runtime is static, so users need no libfuse2.
  appimage: 1.0.3

mac:
  target: dmg
  icon: electron/installer/mac/icon.icns
  category: public.app-category.developer-tools
  # Signed ad hoc, which Apple silicon needs. The hardened runtime would refuse libraries that are signed this way.
  identity: '-'
  hardenedRuntime: false
  extraResources:
    - { from: electron/installer/mac/earmark, to: bin/earmark }
  extendInfo:
    # Lets a dataset be dropped on the Dock's icon, without claiming any other program's files.
    CFBundleDocumentTypes:
      - CFBundleTypeName: Dataset
        CFBundleTypeRole: Viewer
        LSHandlerRank: None
        LSItemContentTypes: [public.folder, public.data]

win:
  target: nsis
  icon: electron/installer/windows/icon.ico
  extraResources:
    - { from: electron/installer/windows/earmark.cmd, to: bin/earmark.cmd }
    - { from: electron/installer/windows/user-path.ps1, to: user-path.ps1 }
nsis:
  include: electron/installer/windows/installer.nsh
  artifactName: ${productName}-Setup-${version}-${arch}.${ext}
  differentialPackage: false
  packElevateHelper: false
