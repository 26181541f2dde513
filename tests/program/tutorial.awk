# Turns the tutorial into a shell script. A block marked `sh` is run, and one marked `python FILE` is added to that file.
/^```sh$/ { block = "sh"; next }
/^```python / { block = "python"; print "cat >>" $2 " <<'END'"; next }
/^```$/ { if (block == "python") print "END"; block = ""; next }
block { print }
