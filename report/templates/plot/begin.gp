reset
set encoding utf8
{{#png}}
set terminal pngcairo size 2*{{=width}},2*{{=height}} font 'sans,10' fontscale 2 linewidth 2 noenhanced
{{/png}}
{{^png}}
set terminal svg size {{=width}},{{=height}} dynamic font 'sans-serif,12' noenhanced
{{/png}}
set output '{{=number}}'
{{!Colours that colour-blind readers can tell apart. html/style.css has the same, for the legends.}}
used = 0x2166ac; warned = 0xd9600d; advised = 0x1b9e77; asked = 0xaab4c0; idle = 0xf4bc85
ink = '#33404d'; faint = '#e3e8ee'
unset key
set style fill solid noborder
