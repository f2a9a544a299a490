# Unpack the test data once.
# shellcheck source=helpers/areas.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers/areas.bash"

setup_suite() {
	each_area unpack
}
