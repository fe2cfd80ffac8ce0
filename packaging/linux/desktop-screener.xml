<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-desktop-screener">
    <comment>Desktop Screener project</comment>
    <icon name="desktop-screener"/>
    <glob pattern="*.screen"/>
  </mime-type>
</mime-info>
