import { course } from './course';
import { goals } from './goals';
import { highlighting } from './highlighting';
import { cellOrder } from './requests';

export default [highlighting, cellOrder, goals, course];
