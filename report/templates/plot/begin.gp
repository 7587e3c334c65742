reset
set encoding utf8
{{#png}}
set terminal pngcairo size 2*{{=width}},2*{{=height}} font 'sans,10' fontscale 2 linewidth 2 noenhanced
{{/png}}
{{^png}}
set terminal svg size {{=width}},{{=height}} dynamic font 'sans-serif,12' noenhanced
{{/png}}
set output '{{=number}}'
{{!Colours that colour-blind readers can tell apart, on white and on black. html/style.css has the
same, for the legends. Those that begin with alpha let the page shine through.}}
used = 0x3279bd; warned = 0xe0671b; advised = 0x1b9e77; asked = 0x9aa6b4; idle = 0xedb458
excess = 0xa457b5; ink = '#33404d'; faint = '#c08794a3'; missing = '#d4e0524a'
unset key
set style fill solid noborder
