# Adds the `earmark` command's folder to the user's PATH, or removes it. NSIS's own strings would cut a long PATH short.
param([switch] $Remove)
$ErrorActionPreference = 'Stop'

$folder = Join-Path $PSScriptRoot 'bin'
$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
# Entries such as %USERPROFILE%\bin must stay as they were written.
$path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
$entries = @($path -split ';' | Where-Object { $_ -and $_ -ne $folder })
if (-not $Remove) { $entries += $folder }
$key.SetValue('Path', ($entries -join ';'), 'ExpandString')
