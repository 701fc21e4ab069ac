read -r a b <"$1"
read -r printed
[ "$printed" = "$((a > b ? a : b))" ] && exit 42
echo "That is not the larger number." >"$3/teammessage.txt"
exit 43
