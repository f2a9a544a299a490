// Writes a heap snapshot of about 300 MB to the file that is its argument.
class Order {
	constructor(number, product, referrer) {
		Object.assign(this, { id: `o${number}`, product, referrer, tags: [number, product] });
	}
}
class Customer {
	constructor(number) {
		Object.assign(this, { name: `customer-${number}`, orders: [], meta: { score: number + 0.5 } });
	}
}
const products = Array.from({ length: 1000 }, (_, number) => ({ number }));
const customers = Array.from({ length: 200000 }, (_, number) => new Customer(number));

for (let i = 0; i < 3 * customers.length; i++)
	customers[Math.floor(i / 3)].orders.push(new Order(i, products[i % products.length],
		i % 4 ? null : customers[Math.floor(Math.random() * customers.length)]));
globalThis.store = new Map(customers.map((customer) => [customer.name, customer]));
require('v8').writeHeapSnapshot(process.argv[2]);
