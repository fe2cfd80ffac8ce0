#!/bin/sh
# Install the menu entry, the icon and the .screen file type for the current user.
# Run it again after moving the application directory.
set -eu
script_directory=$(dirname "$(readlink -f "$0")")
data_directory=${XDG_DATA_HOME:-$HOME/.local/share}

install -D -m 644 -t "$data_directory/icons/hicolor/scalable/apps" "$script_directory/desktop-screener.svg"
install -D -m 644 -t "$data_directory/mime/packages" "$script_directory/desktop-screener.xml"
mkdir -p "$data_directory/applications"
# A desktop entry is unescaped twice: as a string, then as a command.
escaped_directory=$(dirname "$script_directory" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$script_directory/desktop-screener.desktop"
    printf 'Exec="%s/Desktop Screener" %%f\n' "$escaped_directory"
} >"$data_directory/applications/desktop-screener.desktop"

update-mime-database "$data_directory/mime"
if command -v update-desktop-database >/dev/null; then
    update-desktop-database "$data_directory/applications"
fi
echo "Desktop Screener is in your menu."
