// A script whose profile is known: the odd-named function is hottest, add deoptimizes because of a
// string, and the load in field is megamorphic. Each runs for a while, however fast the machine is.
const name = 'spin, "é"\nnext';
const spinner = {
	'spin, "é"\nnext'(rounds) {
		let sum = 0;
		for (let i = 0; i < rounds; i++) sum = (sum * 31 + i) % 1000003;
		return sum;
	},
};

function add(a, b) {
	return a + b;
}

function field(object) {
	return object.x;
}

function repeat(milliseconds, work) {
	const used = () => process.cpuUsage().user / 1000;
	for (const end = used() + milliseconds; used() < end; ) work();
}

const shapes = Array.from({ length: 20 }, (_, i) => ({ x: i, [`y${i}`]: i }));
repeat(250, () => spinner[name](1e6));
repeat(30, () => JSON.parse(JSON.stringify(shapes)).forEach(field));

%PrepareFunctionForOptimization(add);
add(1, 2);
%OptimizeFunctionOnNextCall(add);
add(1, 2);
add('1', 2);
