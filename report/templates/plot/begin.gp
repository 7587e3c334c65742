reset
set encoding utf8
{{#png}}
set terminal pngcairo size 2*{{=width}},2*{{=height}} font 'sans,10' fontscale 2 linewidth 2 noenhanced
{{/png}}
{{^png}}
set terminal svg size {{=width}},{{=height}} dynamic font 'sans-serif,13' noenhanced
{{/png}}
set output '{{=number}}'
{{!Blue, orange and green that colour-blind readers can tell apart; greys for what was only asked.}}
used = 0x2166ac; warned = 0xd9730d; advised = 0x1b9e77; asked = 0xaab4c0; idle = 0xf2b880
ink = '#33404d'; faint = '#e3e8ee'
unset key
set style fill solid noborder
