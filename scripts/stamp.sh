#!/usr/bin/env bash
# Trunk's post-build hook. It moves every asset into one folder named after their content, and tells the page
# and the service worker that name. So a browser never mixes two releases.
set -euo pipefail
root=$PWD
cd "$TRUNK_STAGING_DIR"

mkdir assets
mv static/* ./*.js ./*.wasm assets/
rmdir static
mv assets/service-worker.js .
cat "$root"/web/styles/*.css >assets/page.css
cat "$root"/web/tools/styles/*.css >assets/tools.css

# Each half of the page has a Yew of its own. Marking elements under the same names, they would take each other's events.
grep -q '\.__yew_' assets/brimful-tools.js
perl -pi -e 's{\.__yew_}{.__tools_yew_}g' assets/brimful-tools.js

# Comments, indents and the hashes in imports' names would cost the first screen 5 kB. A number as long as the hash
# takes its place, which keeps the wasm valid.
perl -0777 -pi -e 's{^\s*/\*.*?\*/\n|^\s*//.*?\n}{}gms; s{^\s+}{}gm' assets/{boot.js,brimful-web.js,page.css}
perl -0777 -pi -e 's{(__wbg_\w+?_)[0-9a-f]{16}}{$names{$&} //= $1 . sprintf("%016d", $count{$1}++)}ge' \
  assets/brimful-web{.js,_bg.wasm}

folder=assets-$(cat index.html service-worker.js assets/* | cksum | cut -d ' ' -f 1)
mv assets "$folder"
files=$(echo "$folder"/*)
for file in index.html service-worker.js; do
  sed -e "s|ASSET_FILES|$files|" -e "s|ASSETS|$folder|g" "$file" >stamped
  mv stamped "$file"
done
